services:
  web:
    build: .
    restart: unless-stopped
    ports: ["8000:8000"]
    env_file: .env
    environment:
      HOST: 0.0.0.0
      PORT: 8000
      DATA_DIR: /data
      DATABASE_URL: postgresql://app@db/app
      PGPASSWORD: ${POSTGRES_PASSWORD}
    volumes: [data:/data]
    depends_on:
      db: { condition: service_healthy }
  db:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: app
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Put POSTGRES_PASSWORD in .env}
    volumes: [postgres:/var/lib/postgresql/data]
    healthcheck: { test: pg_isready -h 127.0.0.1 -U app, interval: 2s, retries: 30 }
volumes:
  data:
  postgres:
