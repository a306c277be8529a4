# Build from the project's root: docker build -f deploy/Dockerfile -t topicloom .
FROM python:3.11-slim

ARG EXTRAS=""
RUN --mount=type=bind,target=/source \
    cp -r /source /tmp/source \
    && pip install --no-cache-dir "/tmp/source${EXTRAS:+[$EXTRAS]}" \
    && rm -r /tmp/source \
    && useradd --uid 10001 --no-create-home topicloom \
    && install -d -o topicloom /data /var/cache/topicloom /opt/encoder /run/topicloom

USER 10001
# Erasing copies the store once, which must not go to a /tmp that is held in memory.
ENV NUMBA_CACHE_DIR=/var/cache/topicloom \
    HF_HOME=/opt/encoder \
    SQLITE_TMPDIR=/data \
    TOPICLOOM_DB=/data/topicloom.db \
    TOPICLOOM_HTTP__HOST=0.0.0.0
# The sentence encoder is fetched now, so that the container never needs huggingface.co.
RUN python -c "from topicloom.models.text.encoder_files import load_encoder; load_encoder()"
# The demo compiles the default models' kernels. On another kind of processor they compile again.
RUN topicloom demo --no-serve > /dev/null

VOLUME /data
WORKDIR /data
EXPOSE 8470
HEALTHCHECK CMD ["python", "-c", "import urllib.request as r; r.urlopen('http://127.0.0.1:8470/healthz')"]
ENTRYPOINT ["topicloom"]
CMD ["run"]
