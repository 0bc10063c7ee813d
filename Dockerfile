ARG BUILD_IMAGE=rust:1.95-bookworm
ARG RUNTIME_IMAGE=debian:bookworm-slim

FROM ${BUILD_IMAGE} AS build
WORKDIR /src
COPY . .
RUN cargo build --release --locked

FROM ${RUNTIME_IMAGE}
RUN useradd --uid 10001 --user-group --no-create-home --shell /usr/sbin/nologin facespan \
    && install -d -o facespan -g facespan -m 700 /data
COPY --from=build /src/target/release/facespan /usr/local/bin/facespan
USER 10001:10001
WORKDIR /data
VOLUME /data
ENV FACESPAN_LISTEN=0.0.0.0:8080 \
    FACESPAN_DATABASE=/data/facespan.db
EXPOSE 8080
HEALTHCHECK --interval=10s --timeout=6s --start-period=60s CMD ["facespan", "health"]
ENTRYPOINT ["facespan"]
CMD ["serve"]
