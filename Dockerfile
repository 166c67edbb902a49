FROM python:3.11-slim AS build
RUN pip install --no-cache-dir uv==0.13.15
ENV UV_PROJECT_ENVIRONMENT=/opt/gemerkt UV_COMPILE_BYTECODE=1 UV_PYTHON_DOWNLOADS=never
WORKDIR /src

# Dependencies first, so that a change to the code keeps their layer.
COPY pyproject.toml uv.lock ./
RUN uv sync --locked --no-dev --extra mcp --extra voice --no-install-project
COPY README.md LICENSE ./
COPY bot bot
COPY gemerkt gemerkt
COPY learning learning
COPY skills skills
RUN uv sync --locked --no-dev --extra mcp --extra voice --no-editable


FROM python:3.11-slim
RUN useradd --uid 10001 --create-home gemerkt && install -d -o gemerkt -g gemerkt -m 700 /data /data/cache /config
# For MCP servers.
COPY --from=build /usr/local/bin/uv /usr/local/bin/uvx /usr/local/bin/
COPY --from=build /opt/gemerkt /opt/gemerkt
# uvx writes under HOME, and an MCP server does not inherit XDG_CACHE_HOME.
ENV PATH=/opt/gemerkt/bin:$PATH GEMERKT_DATA=/data XDG_CACHE_HOME=/data/cache PYTHONUNBUFFERED=1 \
    HOME=/data/cache GEMERKT_MONITORING__PORT=9464
# A config.toml mounted here is found; without one, the environment is the config.
WORKDIR /config
USER 10001
VOLUME /data
# The image has no curl. Unlike urllib, http.client ignores a proxy in the environment.
HEALTHCHECK --interval=30s --timeout=10s --start-period=60s CMD ["python", "-c", "import http.client, os, sys; \
c = http.client.HTTPConnection('127.0.0.1', int(os.environ['GEMERKT_MONITORING__PORT']), timeout=8); \
c.request('GET', '/health'); r = c.getresponse(); print(r.read().decode()); sys.exit(r.status != 200)"]
ENTRYPOINT ["gemerkt"]
CMD ["run"]
