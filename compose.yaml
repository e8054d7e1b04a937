# A studio with PostgreSQL, Redis and two workers: see docs/deployment.md.
name: loopstudio

x-studio: &studio
  build: .
  restart: unless-stopped
  # A worker waits up to LOOPSTUDIO_STOP_SECONDS (300) for its calls in flight, and then needs a few to save.
  stop_grace_period: 330s
  # For a model's key, secrets and the like.
  env_file: [{ path: .env, required: false }]
  environment:
    DATABASE_URL: postgresql://studio:${POSTGRES_PASSWORD:?choose one of letters and digits, in .env}@postgres/studio
    REDIS_URL: redis://redis/0
    # Without one, the studio would answer to any name.
    LOOPSTUDIO_URL: ${LOOPSTUDIO_URL:-http://localhost:8000}
    # A proxy on the host arrives from this network's gateway.
    FORWARDED_ALLOW_IPS: ${FORWARDED_ALLOW_IPS:-${LOOPSTUDIO_SUBNET:-10.213.87.0/24}}
  volumes: [home:/data]
  depends_on:
    postgres: { condition: service_healthy }
    redis: { condition: service_started }

services:
  serve:
    <<: *studio
    command: [serve, --host, 0.0.0.0]
    ports: ["127.0.0.1:8000:8000"]
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as web; web.urlopen('http://127.0.0.1:8000/healthz')"]

  worker:
    <<: *studio
    command: [worker]
    deploy: { replicas: 2 }

  postgres:
    image: postgres:15
    restart: unless-stopped
    environment:
      POSTGRES_USER: studio
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD}
    volumes: [database:/var/lib/postgresql/data]
    healthcheck:
      # By TCP: while it makes its database, a temporary server answers on the local socket.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=studio]
      interval: 2s
      retries: 30

  redis:
    image: redis:7
    restart: unless-stopped
    # Nothing of value lives there.
    command: [redis-server, --save, ""]

networks:
  default:
    ipam:
      config:
        - subnet: ${LOOPSTUDIO_SUBNET:-10.213.87.0/24}

volumes:
  home:
  database:
