# Untested: this file has never been built.
FROM python:3.11-slim

COPY . /src
RUN pip install --no-cache-dir --constraint /src/constraints.txt "/src[postgres,opensearch]" \
    && rm -r /src \
    && useradd --uid 1000 --create-home citewell \
    && install -d -o citewell /data /models

USER citewell
ENV CITEWELL_DATA_DIR=/data CITEWELL_LOG_FORMAT=json HF_HOME=/models
WORKDIR /data
VOLUME /data /models
EXPOSE 50051 8080
ENTRYPOINT ["citewell"]
# It refuses to start until there is a key: `citewell keys create --role admin`.
CMD ["serve", "--host", "0.0.0.0"]
