# The server's image with ffmpeg, for `facespan watch`. Build the server's image first.
ARG FACESPAN_IMAGE=facespan

FROM ${FACESPAN_IMAGE}
USER root
RUN apt-get update && apt-get install --yes --no-install-recommends ffmpeg && rm -r /var/lib/apt/lists
USER 10001:10001
HEALTHCHECK NONE
ENTRYPOINT ["facespan", "watch"]
