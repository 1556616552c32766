# Prometheus's alert rules. They expect the names of the jobs that scrape Turnfold to begin "turnfold".
# docs/guides/monitoring.md says what to do about each.
groups:
  - name: turnfold
    rules:
      - alert: TurnfoldDown
        expr: up{job=~"turnfold.*"} == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} does not answer."

      - alert: TurnfoldPlayStopped
        expr: min(turnfold_store_up) == 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: A server cannot use Redis, or refuses it. `turnfold status` says why.

      - alert: TurnfoldRedisFilling
        expr: max(turnfold_redis_memory_ratio) > 0.8
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: Redis is {{ $value | humanizePercentage }} full, and play stops when it is full.

      - alert: TurnfoldPeopleWaitForTheAI
        # Anybody can ask for a bot that nobody runs, and such jobs have the ai "bot".
        expr: max by (game) (turnfold_oldest_job_seconds{audience="people", ai!="bot"}) > 10
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: A person has waited {{ $value | humanizeDuration }} for a worker in {{ $labels.game }}.

      - alert: TurnfoldGameStopped
        expr: max(turnfold_stopped_games) > 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: A server's rules differ from the store's, so it does not serve that game.

      - alert: TurnfoldFaults
        expr: sum(increase(turnfold_faults_total[10m])) > 0
        labels: {severity: warning}
        annotations:
          summary: Calls have met a fault in a game or the service, or a damaged log.

      - alert: TurnfoldFallbackMoves
        expr: sum(increase(turnfold_fallback_moves_total[10m])) > 0
        labels: {severity: warning}
        annotations:
          summary: Jobs have failed three times, and their seats got random moves.

      - alert: TurnfoldGameHarmsWorkers
        expr: max(turnfold_worker_suspect_games) > 0
        for: 1m
        labels: {severity: warning}
        annotations:
          summary: A game hangs, crashes or leaks in the workers, and is kept apart.

      - alert: TurnfoldSlowCalls
        expr: sum(increase(turnfold_slow_calls_total[5m])) > 20
        labels: {severity: warning}
        annotations:
          summary: Many calls are slow. The log names each one's match.

      - alert: TurnfoldFeedLags
        expr: max(turnfold_feed_lag_seconds) > 10
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: The feed and the players' lists are {{ $value | humanizeDuration }} behind.

      - alert: TurnfoldFeedReaderLags
        expr: max(turnfold_feed_reader_lag_seconds) > 10
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: A backend is {{ $value | humanizeDuration }} behind the feed.

      - alert: TurnfoldArchiveStuck
        # A busy service always has a few that are just being moved, so it must also be moving none.
        expr: max(turnfold_archive_backlog) > 0 and sum(increase(turnfold_archived_total[5m])) == 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value }} finished matches wait in Redis, and none reaches the archive."

      - alert: TurnfoldCertificateExpires
        expr: min(turnfold_certificate_expiry_timestamp_seconds) - time() < 7 * 24 * 3600
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: The TLS certificate expires in {{ $value | humanizeDuration }}.
