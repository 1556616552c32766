# From the repository's root: docker build --file deploy/Dockerfile --tag turnfold:0.1.0 .

# The full image has the C compiler, without which the AI would run interpreted.
FROM python:3.11-bookworm AS build
WORKDIR /source
COPY . .
RUN python3 -m venv /opt/uv \
    && /opt/uv/bin/pip install --no-cache-dir uv==0.13.15 \
    && python3 -m venv --without-pip /opt/turnfold \
    && /opt/uv/bin/uv pip install --no-cache --compile-bytecode --python /opt/turnfold \
        --constraints requirements.lock --build-constraints requirements.lock ".[s3]" \
    && /opt/turnfold/bin/python -I -c \
        "from turnfold_engine.rules import rng; assert rng.__file__.endswith('.so'), 'not compiled'"

FROM python:3.11-slim-bookworm
RUN useradd --uid 10001 --user-group --create-home --home-dir /var/lib/turnfold turnfold
COPY --from=build /opt/turnfold /opt/turnfold
ENV PATH=/opt/turnfold/bin:$PATH
USER 10001:10001
WORKDIR /var/lib/turnfold
EXPOSE 50051 8080 9090
ENTRYPOINT ["turnfold"]
CMD ["--help"]
