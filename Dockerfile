# One image for `serve` and `worker`. The front end is built into the wheel, so only this first stage needs Node.js.
FROM node:22-bookworm-slim AS node

FROM python:3.11-slim-bookworm AS build
COPY --from=node /usr/local/bin/node /usr/local/bin/
COPY --from=node /usr/local/lib/node_modules/npm /usr/local/lib/node_modules/npm
RUN ln -s ../lib/node_modules/npm/bin/npm-cli.js /usr/local/bin/npm
WORKDIR /source
COPY requirements.txt requirements-cluster.txt ./
RUN python -m venv /opt/loopstudio && /opt/loopstudio/bin/pip install --no-cache-dir -r requirements-cluster.txt
COPY . .
RUN /opt/loopstudio/bin/pip install --no-cache-dir --no-deps .

FROM python:3.11-slim-bookworm
COPY --from=build /opt/loopstudio /opt/loopstudio
RUN useradd --uid 1000 studio && install -d -o studio -m 700 /data
ENV PATH=/opt/loopstudio/bin:$PATH LOOPSTUDIO_HOME=/data
USER studio
VOLUME /data
EXPOSE 8000
ENTRYPOINT ["loopstudio"]
CMD ["serve", "--host", "0.0.0.0"]
