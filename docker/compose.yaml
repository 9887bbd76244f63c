# docker compose -f docker/compose.yaml up --build
name: deepuq

services:
  lab:
    build:
      context: ..
      dockerfile: docker/Dockerfile
      target: cpu
    image: deepuq
    init: true
    ports:
      - 127.0.0.1:8888:8888
    environment:
      # Taken from your shell. If unset, the token is random.
      - JUPYTER_TOKEN
    volumes:
      - notebooks:/home/deepuq/notebooks
      - store:/home/deepuq/store

volumes:
  notebooks:
  store:
