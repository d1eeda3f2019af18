# Copy deploy/domainseal.env.example to .env, fill it in and add POSTGRES_PASSWORD. See docs/deploy.md.
services:
  shop:
    build: .
    env_file: .env
    environment:
      DATABASE_URL: postgres://domainseal:${POSTGRES_PASSWORD:?set it in .env}@postgres/domainseal
      REDIS_URL: redis://redis:6379/0
    volumes: ["shop:/data"]
    depends_on:
      postgres: {condition: service_healthy}
      redis: {condition: service_started}
    init: true
    stop_grace_period: 30s
    restart: unless-stopped

  postgres:
    image: postgres:17
    environment:
      POSTGRES_USER: domainseal
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, domainseal]
      interval: 2s
      retries: 30
    restart: unless-stopped

  redis:
    image: redis:7
    command: [redis-server, --save, ""]  # it carries only wake-ups
    restart: unless-stopped

  caddy:
    image: caddy:2
    environment:
      SHOP_HOST: ${SITE_URL:?set it in .env}
      SHOP_UPSTREAM: shop:8000
    ports: ["80:80", "443:443"]  # sale pages are served on both
    # /data holds each name's certificate. Getting thousands again would take days.
    volumes: ["./deploy/Caddyfile:/etc/caddy/Caddyfile:ro", "caddy:/data"]
    restart: unless-stopped

volumes:
  shop:
  postgres:
  caddy:
