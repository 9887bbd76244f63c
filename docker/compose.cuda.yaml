# docker compose -f docker/compose.yaml -f docker/compose.cuda.yaml up --build
services:
  lab:
    build:
      target: cuda
    image: deepuq:cuda
    deploy:
      resources:
        reservations:
          devices:
            - driver: nvidia
              count: all
              capabilities: [gpu]
    volumes:
      # Keeps the CUDA plugin, so that it is downloaded once.
      - plugins:/home/deepuq/.local/lib

volumes:
  plugins:
