# docker compose run --rm gemerkt setup
# docker compose up -d
# docker compose logs    (shows the pairing code)
name: gemerkt

services:
  gemerkt:
    build: .
    restart: unless-stopped
    init: true
    # The bot takes up to 10 seconds to finish what is in hand.
    stop_grace_period: 30s
    volumes:
      - config:/config
      - data:/data
    # In here, localhost is the container. Ollama on the host is http://host.docker.internal:11434/v1.
    extra_hosts:
      - host.docker.internal:host-gateway
    read_only: true
    tmpfs:
      - /tmp
    cap_drop:
      - ALL
    security_opt:
      - no-new-privileges:true
    logging:
      driver: local

volumes:
  config:
  data:
