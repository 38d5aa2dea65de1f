# One story on one machine, with TLS and tokens. docs/operator/deploying.md lists the DEPLOY_* variables.
name: troupe

x-confined: &confined
  read_only: true
  cap_drop: [ALL]
  security_opt: [no-new-privileges:true]
  pids_limit: 512
  cpus: 2
  mem_limit: 1g
  logging:
    driver: json-file
    options: { max-size: 10m, max-file: "5" }

x-troupe: &troupe
  <<: *confined
  image: ${DEPLOY_IMAGE:-troupe:latest}

x-service: &service
  <<: *troupe
  restart: unless-stopped
  depends_on:
    keys: { condition: service_completed_successfully }

x-settings: &settings
  TROUPE_SECURITY__KEYS: /keys
  TROUPE_MONITOR__LISTEN: 0.0.0.0:7415
  TROUPE_LOG__FORMAT: json
  OTEL_EXPORTER_OTLP_ENDPOINT: http://jaeger:4318
  OTEL_TRACES_SAMPLER: parentbased_traceidratio
  OTEL_TRACES_SAMPLER_ARG: ${DEPLOY_TRACE_RATIO:-1}

x-store: &store
  # No TLS, because the `store` network does not leave this machine.
  TROUPE_WORLD__STORE: postgres://troupe@postgres:5432/troupe?sslmode=disable
  TROUPE_WORLD__STORE_PASSWORD_FILE: /database/password

x-packs: &packs ${DEPLOY_PACKS:-../worlds}:/packs:ro

x-world: &world
  <<: *service
  command: [world, "${DEPLOY_WORLD:-pyramid}"]
  environment:
    <<: [*settings, *store]
    TROUPE_WORLD__LISTEN: 0.0.0.0:7411
    TROUPE_WORLD__TICK_MS: ${DEPLOY_TICK_MS:-1000}
  volumes: [world-keys:/keys:ro, password:/database:ro, *packs]
  networks:
    # Both answer to this name, and a client uses whichever is serving.
    default: { aliases: [world] }
    store:
  depends_on:
    postgres: { condition: service_healthy }

services:
  # Runs at each `up`, and exits. It is root only to hand each file to the user that reads it.
  keys:
    <<: *troupe
    user: "0:0"
    cap_add: [CHOWN]
    network_mode: none
    entrypoint: [bash, /keys.sh]
    working_dir: /private
    environment:
      HOSTS: world world-a world-b bridge ${DEPLOY_HOSTS:-}
    volumes:
      - ./compose/keys.sh:/keys.sh:ro
      - private:/private
      - password:/out/database
      - world-keys:/out/world
      - bridge-keys:/out/bridge
      - agent-keys:/out/agent
      - operator-keys:/out/operator
      - watcher-keys:/out/watcher

  postgres:
    <<: *service
    image: ${DEPLOY_POSTGRES_IMAGE:-postgres:17}
    user: postgres
    environment:
      POSTGRES_USER: troupe
      POSTGRES_PASSWORD_FILE: /database/password
    volumes: [story:/var/lib/postgresql/data, password:/database:ro]
    tmpfs: ["/var/run/postgresql:mode=1777", /tmp]
    shm_size: 128m
    networks: [store]
    stop_grace_period: 1m
    healthcheck:
      # By TCP, because the server that sets a new database up answers on the socket.
      test: [CMD, pg_isready, --quiet, --host=127.0.0.1, --username=troupe]
      interval: 2s
      start_period: 5m

  world-a:
    <<: *world
    ports: ["${DEPLOY_BIND:-127.0.0.1}:${DEPLOY_WORLD_A_PORT:-7411}:7411"]

  world-b:
    <<: *world
    ports: ["${DEPLOY_BIND:-127.0.0.1}:${DEPLOY_WORLD_B_PORT:-7421}:7411"]

  bridge:
    <<: *service
    command: [bridge]
    environment:
      <<: *settings
      TROUPE_BRIDGE__LISTEN: 0.0.0.0:7412
      TROUPE_BRIDGE__WEB: 0.0.0.0:7414
      TROUPE_BRIDGE__WORLD: world:7411
    volumes: [bridge-keys:/keys:ro]
    ports:
      - ${DEPLOY_BIND:-127.0.0.1}:${DEPLOY_BRIDGE_PORT:-7412}:7412
      - ${DEPLOY_BIND:-127.0.0.1}:${DEPLOY_STAGE_PORT:-7414}:7414

  agent:
    <<: *service
    command: [agent]
    environment:
      <<: *settings
      TROUPE_AGENT__WORLD: world:7411
      TROUPE_AGENT__BRIDGE: bridge:7412
    volumes: [agent-keys:/keys:ro]
    deploy:
      replicas: ${DEPLOY_AGENTS:-2}

  # Prometheus and Jaeger ask for no password, so DEPLOY_BIND does not move them off loopback.
  prometheus:
    <<: *service
    image: ${DEPLOY_PROMETHEUS_IMAGE:-prom/prometheus:v3.5.0}
    volumes:
      - ./compose/prometheus.yaml:/etc/prometheus/prometheus.yml:ro
      - ./helm/troupe/files/alerts.yaml:/etc/prometheus/alerts.yaml:ro
      - watcher-keys:/keys:ro
      - metrics:/prometheus
    ports: ["127.0.0.1:${DEPLOY_PROMETHEUS_PORT:-9090}:9090"]

  jaeger:
    <<: *confined
    image: ${DEPLOY_JAEGER_IMAGE:-jaegertracing/jaeger:2.13.0}
    restart: unless-stopped
    tmpfs: [/tmp]
    ports: ["127.0.0.1:${DEPLOY_JAEGER_PORT:-16686}:16686"]

  # `docker compose run --rm cli status`, and play, direct or admin, as the operator.
  cli:
    <<: *troupe
    profiles: [tools]
    environment:
      TROUPE_SECURITY__KEYS: /keys
      TROUPE_PLAY__WORLD: world-a:7411,world-b:7411
      TROUPE_DIRECT__BRIDGE: bridge:7412
    volumes: [operator-keys:/keys:ro, *packs]

  # `docker compose run --rm store export`, and backup or restore, straight from the database.
  store:
    <<: *troupe
    profiles: [tools]
    environment: *store
    volumes: [password:/database:ro]
    networks: [store]

networks:
  default:
  store: { internal: true }

volumes:
  story:
  metrics:
  private:
  password:
  world-keys:
  bridge-keys:
  agent-keys:
  operator-keys:
  watcher-keys:
