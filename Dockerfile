FROM python:3.13-slim
# Git reads the clones that a tracker names.
RUN apt-get update && apt-get install -y --no-install-recommends git && rm -r /var/lib/apt/lists
COPY pyproject.toml README.md LICENSE /source/
COPY adapters /source/adapters
COPY bot /source/bot
COPY models /source/models
COPY templates /source/templates
RUN pip install --no-cache-dir /source && rm -r /source && useradd --uid 1000 triagist && install -d -o triagist /data
USER triagist
WORKDIR /data
VOLUME /data
ENV HF_HOME=/data/models
# The check goes past any proxy that is set for reaching the tracker.
HEALTHCHECK --start-period=2m CMD ["python", "-c", "import urllib.request as u; u.build_opener(u.ProxyHandler({})).open('http://127.0.0.1:8765/healthz')"]
ENTRYPOINT ["triagist"]
CMD ["run"]
