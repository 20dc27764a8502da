# From the repository's root: docker build -f packaging/Dockerfile -t quipu:0.1.0 .
FROM debian:12-slim AS build
WORKDIR /source
COPY scripts/lib.sh scripts/
RUN ["bash", "-c", "source scripts/lib.sh && install_build_packages dpkg-dev file"]
COPY . .
RUN ["scripts/package"]

FROM debian:12-slim
# A fixed number, so that a volume keeps its owner from one image to the next.
RUN groupadd --gid 7420 quipu \
    && useradd --uid 7420 --gid 7420 --no-create-home --home-dir /var/lib/quipu quipu \
    && install -d -o quipu -g quipu -m 0700 /var/lib/quipu
COPY --from=build /source/build/package/quipu_*.deb /tmp/quipu.deb
RUN apt-get update \
    && apt-get install -y --no-install-recommends /tmp/quipu.deb \
    && rm -rf /tmp/quipu.deb /var/lib/apt/lists/*

# On these addresses quipud starts only with TLS and tokens, or with --trusted-network.
ENV QUIPU_DATA=/var/lib/quipu/data QUIPU_LISTEN=0.0.0.0:7420 QUIPU_HTTP=0.0.0.0:7421
USER 7420:7420
VOLUME /var/lib/quipu
EXPOSE 7420 7421
ENTRYPOINT ["quipud"]
