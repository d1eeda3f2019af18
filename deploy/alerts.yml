# Example Prometheus rules. Scrape one address: every process reports the whole shop.
groups:
  - name: domainseal
    rules:
      - alert: DomainSealUnreachable
        expr: absent(up{job="domainseal"} == 1)
        for: 5m
        labels: {severity: page}
        annotations: {summary: "The shop's metrics cannot be read."}

      - alert: DomainSealDatabaseDown
        expr: domainseal_database_up == 0
        for: 2m
        labels: {severity: page}
        annotations: {summary: "PostgreSQL does not answer. Webhooks get 503, and Stripe will retry."}

      - alert: DomainSealRedisDown
        expr: domainseal_redis_up == 0
        for: 5m
        labels: {severity: page}
        annotations: {summary: "Redis is down or full. Work is stored, but no worker is woken."}

      - alert: DomainSealWebhooksNotStored
        expr: increase(domainseal_webhook_storage_failures_total[15m]) > 0
        labels: {severity: page}
        annotations: {summary: "Genuine webhooks could not be stored. Check PostgreSQL and its disk."}

      - alert: DomainSealBadSignatures
        expr: increase(domainseal_webhook_bad_signatures_total[15m]) > 0
        for: 30m
        labels: {severity: ticket}
        annotations: {summary: "Webhooks keep failing their signature check. Check the secret and the clock."}

      - alert: DomainSealMisconfiguredEvents
        expr: increase(domainseal_webhook_misconfigured_events_total[1h]) > 0
        labels: {severity: ticket}
        annotations: {summary: "Stripe is sending thin events, or events of the other mode."}

      - alert: DomainSealPaymentsWithoutWebhooks
        expr: domainseal_unannounced_payments >= 2
        labels: {severity: ticket}
        annotations: {summary: "Payments are found only by asking Stripe. Check the webhook endpoint."}

      - alert: DomainSealWorkIsOld
        expr: domainseal_oldest_due_work_seconds > 600
        labels: {severity: page}
        annotations: {summary: "The {{ $labels.queue }} worker is taking no work. Restart it."}

      - alert: DomainSealNoRecentSweep
        expr: time() - domainseal_last_good_sweep_timestamp_seconds > 12 * 3600
        for: 30m
        labels: {severity: ticket}
        annotations: {summary: "No sweep has finished for 12 hours. Run `domainseal reconcile`."}

      - alert: DomainSealNameAtRisk
        expr: domainseal_open_cases{reason=~"recall|unknown_order|stripe_disagrees|audit"} > 0
        labels: {severity: page}
        annotations: {summary: "The review queue has an urgent case: {{ $labels.reason }}."}

      - alert: DomainSealCasesOverdue
        expr: domainseal_overdue_cases > 0
        for: 1h
        labels: {severity: ticket}
        annotations: {summary: "{{ $value }} cases are past their deadline."}

      - alert: DomainSealReleasesPaused
        expr: domainseal_releases_paused == 1
        for: 12h
        labels: {severity: ticket}
        annotations: {summary: "Releases are still paused, and paid buyers are waiting."}
