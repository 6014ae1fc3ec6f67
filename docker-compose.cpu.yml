# The same without a card. It shares its volumes with docker-compose.yml, so a depot can change between the two.
name: granair

services:
  granair:
    extends: { file: docker-compose.yml, service: granair }
    image: granair:cpu
    build: { target: cpu }
    deploy: !reset null
  mysql:
    extends: { file: docker-compose.yml, service: mysql }
  proxy:
    extends: { file: docker-compose.yml, service: proxy }

volumes:
  data:
  mysql:
  certificates:
