# Turnfold on one machine. README.md says how to make the secrets in .env.
name: turnfold

x-turnfold: &turnfold
  image: turnfold:0.1.0
  pull_policy: never
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

services:
  redis:
    image: redis:8
    command:
      - redis-server
      - --requirepass
      - ${REDIS_PASSWORD:?set it in .env}
      - --appendonly
      - "yes"
      - --appendfsync
      - always
      - --maxmemory
      - 1gb
      - --maxmemory-policy
      - noeviction
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD:?set it in .env}
    healthcheck:
      test: [CMD-SHELL, "redis-cli -p 6379 ping | grep -q PONG"]
      interval: 2s
      start_period: 5m
    volumes: ["redis:/data"]
    networks: [store]
    restart: unless-stopped

  # Makes the key that signs records, once.
  signing-key:
    <<: *turnfold
    entrypoint:
      - sh
      - -c
      - test -e /var/lib/turnfold/signing-key.pem || turnfold keys --generate /var/lib/turnfold/signing-key.pem
    volumes: ["keys:/var/lib/turnfold"]
    network_mode: none

  service:
    <<: *turnfold
    command: [serve, --json]
    environment:
      TURNFOLD_HOST: 0.0.0.0
      TURNFOLD_PORT: "50051"
      TURNFOLD_HTTP_PORT: "8080"
      TURNFOLD_METRICS_PORT: "9090"
      TURNFOLD_REDIS: redis://:${REDIS_PASSWORD:?set it in .env}@redis:6379
      TURNFOLD_SIGNING_KEY: /var/lib/turnfold/signing-key.pem
      TURNFOLD_ARCHIVE: /srv/archive/records
      # The ports are on loopback, so whatever comes from outside has passed your proxy.
      TURNFOLD_CLIENT_HEADER: ${TURNFOLD_CLIENT_HEADER:-x-forwarded-for}
      TURNFOLD_WORKER_TOKEN: ${TURNFOLD_WORKER_TOKEN:?set it in .env}
      TURNFOLD_OPERATOR_TOKEN: ${TURNFOLD_OPERATOR_TOKEN:?set it in .env}
      TURNFOLD_SUPPORT_TOKEN: ${TURNFOLD_SUPPORT_TOKEN:-}
      TURNFOLD_BACKEND_TOKEN: ${TURNFOLD_BACKEND_TOKEN:-}
      TURNFOLD_API_KEY: ${TURNFOLD_API_KEY:-}
      TURNFOLD_WORKER_TOKEN_PREVIOUS: ${TURNFOLD_WORKER_TOKEN_PREVIOUS:-}
      TURNFOLD_OPERATOR_TOKEN_PREVIOUS: ${TURNFOLD_OPERATOR_TOKEN_PREVIOUS:-}
      TURNFOLD_SUPPORT_TOKEN_PREVIOUS: ${TURNFOLD_SUPPORT_TOKEN_PREVIOUS:-}
      TURNFOLD_BACKEND_TOKEN_PREVIOUS: ${TURNFOLD_BACKEND_TOKEN_PREVIOUS:-}
      TURNFOLD_API_KEY_PREVIOUS: ${TURNFOLD_API_KEY_PREVIOUS:-}
      TURNFOLD_LOG_JSON: "yes"
    # On loopback, as there is no TLS here.
    ports: ["127.0.0.1:50051:50051", "127.0.0.1:8080:8080", "127.0.0.1:9090:9090"]
    healthcheck:
      test:
        - CMD
        - python
        - -c
        - import urllib.request as web; web.urlopen('http://127.0.0.1:9090/readyz')
      interval: 5s
      start_period: 30s
    volumes: ["keys:/var/lib/turnfold:ro", "archive:/srv/archive"]
    networks: [store, default]
    depends_on:
      redis: {condition: service_healthy}
      signing-key: {condition: service_completed_successfully}
    restart: unless-stopped

  # They are not on Redis's network.
  workers:
    <<: *turnfold
    command: [worker]
    environment:
      TURNFOLD_SERVER: service:50051
      TURNFOLD_PROBES: 0.0.0.0:9091
      TURNFOLD_PROCESSES: ${WORKER_PROCESSES:-2}
      TURNFOLD_WORKER_TOKEN: ${TURNFOLD_WORKER_TOKEN:?set it in .env}
      TURNFOLD_LOG_JSON: "yes"
    ports: ["127.0.0.1:9091:9091"]
    depends_on:
      service: {condition: service_healthy}
    restart: unless-stopped

networks:
  store: {internal: true}

volumes:
  redis:
  keys:
  archive:
