// A tool times out after its effect, and the model, which is scripted here, calls it again.
import { generateText, isStepCount, tool } from "ai";
import { MockLanguageModelV4 } from "ai/test";
import { guard } from "onceward";
import { z } from "zod";

async function refund({ order }: { order: number }): Promise<string> {
    console.log(`refunded order ${order}`);
    throw new Error("the bank did not answer");
}

async function run(execute: typeof refund) {
    let turn = 0;
    const model = new MockLanguageModelV4({
        doGenerate: async () => ({
            content: [
                {
                    type: "tool-call",
                    toolCallId: `${++turn}`,
                    toolName: "refund",
                    input: '{"order":1042}',
                },
            ],
            finishReason: { unified: "tool-calls", raw: undefined },
            usage: {
                inputTokens: { total: 0, noCache: 0, cacheRead: 0, cacheWrite: 0 },
                outputTokens: { total: 0, text: 0, reasoning: 0 },
            },
            warnings: [],
        }),
    });
    const tools = { refund: tool({ inputSchema: z.object({ order: z.number() }), execute }) };
    await generateText({ model, tools, stopWhen: isStepCount(2), prompt: "Refund order 1042." });
}

console.log("without the guard");
await run(refund);
console.log("with the guard");
// The SDK passes a second argument, which differs from call to call.
await run(guard("refund", refund, { id: ({ order }) => `refund-${order}`, ignore: [1] }));
