# Untested: this file has been validated, but never run. docs/operations.md has the steps.
name: citewell

x-citewell: &citewell
  build: .
  restart: unless-stopped
  stop_grace_period: 45s
  environment:
    CITEWELL_DATABASE_URL: postgresql://citewell@postgres/citewell
    PGPASSWORD: ${POSTGRES_PASSWORD:?Choose a password for the database}
    CITEWELL_OPENSEARCH_URL: http://opensearch:9200
    CITEWELL_PROFILE: ${CITEWELL_PROFILE:-english}
  volumes:
    - models:/models
    - ${DOCUMENTS:-./examples}:/documents:ro
  depends_on:
    postgres: { condition: service_healthy }
    opensearch: { condition: service_healthy }

services:
  server:
    <<: *citewell
    ports: ["127.0.0.1:50051:50051", "127.0.0.1:8080:8080"]
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8080/readyz')"]
      start_period: 10m # The first start downloads the models.

  worker:
    <<: *citewell
    command: [worker]

  postgres:
    image: postgres:18
    restart: unless-stopped
    environment:
      POSTGRES_USER: citewell
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Choose a password for the database}
    volumes: [postgres:/var/lib/postgresql]
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, citewell]
      interval: 5s
      start_period: 1m

  opensearch: # It has no password, so publish none of its ports.
    image: opensearchproject/opensearch:3.5.0
    restart: unless-stopped
    environment:
      discovery.type: single-node
      DISABLE_INSTALL_DEMO_CONFIG: "true"
      DISABLE_SECURITY_PLUGIN: "true"
      OPENSEARCH_JAVA_OPTS: -Xms1g -Xmx1g
    volumes: [opensearch:/usr/share/opensearch/data]
    healthcheck:
      test: [CMD, curl, --fail, --silent, "http://127.0.0.1:9200/_cluster/health?wait_for_status=yellow"]
      interval: 5s
      start_period: 3m

volumes:
  models:
  postgres:
  opensearch:
