# Granair on an NVIDIA card, with MySQL 8.4. See docs/deployment.md.
name: granair

x-unattended: &unattended
  restart: unless-stopped
  logging:
    driver: local
    options: { max-size: 20m, max-file: "10" }

x-confined: &confined
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

services:
  granair:
    <<: [*unattended, *confined]
    image: granair:cuda
    build: &build
      context: .
      target: cuda
      args: [CUDA_ARCHS, MAX_JOBS, PIP_INDEX_URL, TORCH_CPU_INDEX]
    env_file: .env
    environment:
      GRANAIR_DATABASE_URL: mysql://granair:${MYSQL_PASSWORD:?set it in .env}@mysql/granair
      GRANAIR_PORT: "8000" # inside the container, whatever granair.toml says
      FORWARDED_ALLOW_IPS: "*" # only this machine and the proxy reach the port
    ports: ["127.0.0.1:${HTTP_PORT:-8000}:8000"]
    extra_hosts: ["host.docker.internal:host-gateway"]
    volumes:
      - data:/var/lib/granair
      - type: bind
        source: ./granair.toml
        target: /var/lib/granair/granair.toml
        read_only: true
        bind: { create_host_path: false }
    stop_grace_period: 15s
    # The health check, on /healthz, is the image's.
    depends_on:
      mysql: { condition: service_healthy }
    deploy: &card
      resources:
        reservations:
          devices: [{ driver: nvidia, count: 1, capabilities: [gpu] }]

  gpu-check: # docker compose run --build --rm gpu-check
    <<: *confined
    profiles: [check]
    image: granair:gpu-check
    build: { <<: *build, target: gpu-check }
    network_mode: none
    deploy: *card

  mysql:
    <<: *unattended
    image: mysql:8.4
    command: [--skip-log-bin, --mysqlx=OFF] # nothing replicates it, and the binary log would fill the disk
    environment:
      MYSQL_DATABASE: granair
      MYSQL_USER: granair
      MYSQL_PASSWORD: ${MYSQL_PASSWORD:?set it in .env}
      MYSQL_RANDOM_ROOT_PASSWORD: "yes"
      MYSQL_ROOT_HOST: localhost
    volumes: ["mysql:/var/lib/mysql"]
    stop_grace_period: 1m
    healthcheck:
      # Over TCP, since the temporary server of the first start answers on the socket.
      test: [CMD, mysqladmin, ping, --host=127.0.0.1, --silent]
      interval: 10s
      start_period: 10m

  proxy:
    <<: *unattended
    image: caddy:2
    profiles: [tls]
    environment:
      TLS_HOST: ${TLS_HOST:-localhost}
      UPSTREAM: granair:8000
    ports: ["443:443"]
    volumes: ["./deploy/Caddyfile:/etc/caddy/Caddyfile:ro", "certificates:/data"]

volumes:
  data:
  mysql:
  certificates:
