# Alerts for the scrape job `onceward`; see docs/running.md. Every node reports the ledger's gauges,
# so those are taken once, with max.
groups:
  - name: onceward
    rules:
      - alert: OncewardDown
        expr: up{job="onceward"} == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} does not answer, or cannot read its ledger."

      - alert: OncewardOutcomeUnknown
        expr: max by (job, destination) (onceward_oldest_unknown_age_seconds) > 15 * 60
        labels: {severity: warning}
        annotations:
          summary: An outcome has been unknown for over 15 minutes. Resolve it in the inbox.

      - alert: OncewardManyUnknown
        expr: max by (job, destination) (onceward_open_operations{state="unknown"}) >= 10
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "{{ $value }} outcomes are unknown. A destination is probably losing answers."

      - alert: OncewardInboxUnattended
        expr: max by (job, destination) (onceward_operations_needing_operator) > 0
        for: 12h
        labels: {severity: warning}
        annotations:
          summary: The inbox has not been empty for 12 hours. A notice may be stuck in it too.

      - alert: OncewardDuplicates
        expr: max by (job, destination) (onceward_operations_with_duplicates) > 0
        labels: {severity: warning}
        annotations:
          summary: A destination holds duplicates. Remove them there, then acknowledge them.

      - alert: OncewardRouteDenied
        expr: max by (job, destination) (onceward_standing_denials) > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: A route's last answer was a denial. Check its credential with onceward doctor.

      - alert: OncewardNoticesWithheld
        expr: sum by (job, destination) (increase(onceward_notices_withheld_total[15m])) > 0
        labels: {severity: warning}
        annotations:
          summary: Some notices were not sent. The inbox has what they were about.

      - alert: OncewardSlowCommits
        expr: histogram_quantile(0.99, rate(onceward_ledger_commit_seconds_bucket[5m])) > 0.25
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: Commits are slow, and every send waits for one. Check the ledger's disk.
