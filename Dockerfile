FROM python:3.11-slim-bookworm AS build
COPY . /src
RUN python -m venv /opt/domainseal \
 && /opt/domainseal/bin/pip install --no-cache-dir --constraint /src/constraints.txt /src

# The image has no PostgreSQL or Redis: set DATABASE_URL and REDIS_URL.
FROM python:3.11-slim-bookworm
RUN useradd --system --create-home --home-dir /data domainseal
COPY --from=build /opt/domainseal /opt/domainseal
ENV PATH=/opt/domainseal/bin:$PATH DOMAINSEAL_DATA_DIR=/data PYTHONUNBUFFERED=1
USER domainseal
WORKDIR /data
EXPOSE 8000
HEALTHCHECK --start-period=60s \
    CMD ["python", "-c", "import urllib.request as r; r.urlopen('http://127.0.0.1:8000/readyz', timeout=10)"]
CMD ["domainseal", "serve", "--host", "0.0.0.0"]
