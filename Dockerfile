ARG BUILD_IMAGE=rust:1.95-bookworm
ARG RUNTIME_IMAGE=debian:bookworm-slim

FROM ${BUILD_IMAGE} AS build
ARG DETECTOR_URL=https://huggingface.co/opencv/face_detection_yunet/resolve/main/face_detection_yunet_2023mar.onnx
ADD ${DETECTOR_URL} /detector.onnx
RUN echo '8f2383e4dd3cfbb4553ea8718107fc0423210dc964f9f4280604804ed2552fa4  /detector.onnx' | sha256sum --check \
    && chmod 644 /detector.onnx
WORKDIR /src
COPY . .
RUN cargo build --release --locked

FROM ${RUNTIME_IMAGE}
RUN useradd --uid 10001 --user-group --no-create-home --shell /usr/sbin/nologin facespan \
    && install -d -o facespan -g facespan -m 700 /data
COPY --from=build /src/target/release/facespan /usr/local/bin/facespan
COPY --from=build /detector.onnx /usr/local/share/facespan/detector.onnx
USER 10001:10001
WORKDIR /data
VOLUME /data
ENV FACESPAN_LISTEN=0.0.0.0:8080 \
    FACESPAN_DATABASE=/data/facespan.db \
    FACESPAN_DETECTOR=/usr/local/share/facespan/detector.onnx
EXPOSE 8080
HEALTHCHECK --interval=10s --timeout=6s --start-period=60s CMD ["facespan", "health"]
ENTRYPOINT ["facespan"]
CMD ["serve"]
