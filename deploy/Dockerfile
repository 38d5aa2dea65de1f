# From source:          docker build --file deploy/Dockerfile --tag troupe .
# From a built binary:  docker build --file deploy/Dockerfile --tag troupe --target packed .

# The base's C library must be no older than the one that the binary was linked with.
ARG BUILD_IMAGE=rust:1.95-bookworm
ARG BASE_IMAGE=debian:bookworm-slim

FROM ${BASE_IMAGE} AS base
LABEL org.opencontainers.image.title="Troupe" \
      org.opencontainers.image.description="Believable characters in a shared world" \
      org.opencontainers.image.licenses="MIT OR Apache-2.0"
# The roots by which a collector or a database is trusted.
RUN [ -f /etc/ssl/certs/ca-certificates.crt ] || \
    (apt-get update && apt-get install --yes --no-install-recommends ca-certificates && rm -rf /var/lib/apt/lists/*)
# A new volume mounted here takes this owner, so a world can keep SQLite in it.
RUN install -d -o 65532 -g 65532 /data
WORKDIR /data
# A number, because Kubernetes cannot tell from a name that the user is not root.
USER 65532:65532
# The world's gRPC, the bridge's gRPC, the stage, and health with metrics.
EXPOSE 7411 7412 7414 7415
ENTRYPOINT ["troupe"]
CMD ["--help"]

# Before `build`, because Docker's older builder runs every stage up to its target. So this stage also runs in
# a build from source, when there may be no binary yet, and then a script that says so stays in its place.
FROM base AS packed
COPY deploy/unbuilt/troupe target/release/troupe* /usr/local/bin/

FROM ${BUILD_IMAGE} AS build
WORKDIR /src
COPY . .
RUN CARGO_PROFILE_RELEASE_STRIP=symbols cargo build --release --locked --package troupe

FROM base AS built
COPY --from=build /src/target/release/troupe /usr/local/bin/troupe
