// What was typed into a page's forms. It lasts for the tab, until a decision has taken it.

const DRAFT = "onceward.draft.";

export function forgetDrafts() {
  for (const key of Object.keys(sessionStorage))
    if (key.startsWith(DRAFT)) sessionStorage.removeItem(key);
}

export class Draft {
  /** @type {Record<string, string | undefined>} */
  values;
  #revision = "";

  /** @param {string} name @param {HTMLElement} page */
  constructor(name, page) {
    this.key = DRAFT + name;
    this.page = page;
    this.values = JSON.parse(sessionStorage.getItem(this.key) ?? "{}");
    page.addEventListener("input", ({ target }) => {
      const { name, type, value } = /** @type {HTMLInputElement} */ (target);
      if (type === "checkbox") return;
      this.values[type === "radio" ? `${name} ${this.#revision}` : name] = value;
      sessionStorage.setItem(this.key, JSON.stringify(this.values));
    });
  }

  /** Words always come back, but a choice only to the revision that it was made on. @param {number} revision */
  restore(revision) {
    this.#revision = String(revision);
    /** @type {NodeListOf<HTMLInputElement>} */
    const fields = this.page.querySelectorAll("[name]");
    for (const field of fields) {
      const words = this.values[field.name];
      if (field.type === "radio")
        field.checked = this.values[`${field.name} ${revision}`] === field.value;
      else if (words !== undefined && words !== field.value) field.value = words;
      if (field.checked) field.dispatchEvent(new Event("change"));
    }
  }

  clear() {
    this.values = {};
    sessionStorage.removeItem(this.key);
  }
}
