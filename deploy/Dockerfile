# From the repository's root: docker build --file deploy/Dockerfile --tag turnfold:0.1.0 .

# The two must have the same Python, in the same place. The official ones are built with PGO and LTO.
# The first also has the C compiler, without which the AI would run interpreted.
ARG BUILD_IMAGE=docker.io/library/python:3.14-trixie
ARG BASE_IMAGE=docker.io/library/python:3.14-slim-trixie

FROM ${BUILD_IMAGE} AS build
WORKDIR /source
COPY . .
RUN python3 -m venv /opt/uv \
    && /opt/uv/bin/pip install --no-cache-dir uv==0.13.15 \
    && python3 -m venv --without-pip /opt/turnfold \
    && /opt/uv/bin/uv pip install --no-cache --compile-bytecode --python /opt/turnfold \
        --constraints requirements.lock --build-constraints requirements.lock ".[otel,s3]" \
    && /opt/turnfold/bin/python -I -c \
        "from turnfold_engine.rules import rng; assert rng.__file__.endswith('.so'), 'not compiled'"

FROM ${BASE_IMAGE}
# A new volume takes its owner from the folder that it is mounted on.
RUN useradd --uid 10001 --user-group --create-home --home-dir /var/lib/turnfold turnfold \
    && install --directory --owner 10001 --group 10001 --mode 700 /srv/archive
COPY --from=build /opt/turnfold /opt/turnfold
ENV PATH=/opt/turnfold/bin:$PATH
USER 10001:10001
WORKDIR /var/lib/turnfold
EXPOSE 50051 8080 9090
ENTRYPOINT ["turnfold"]
CMD ["--help"]
