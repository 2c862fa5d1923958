# docs/installing.md describes the image and its arguments.
ARG GO_IMAGE=golang:1.26
ARG BASE_IMAGE=debian:13-slim

FROM $GO_IMAGE AS build
WORKDIR /src
COPY . .
# Static, so that it can also be the agent.
RUN CGO_ENABLED=0 go build -trimpath -ldflags='-s -w' -o /shevek .

FROM $BASE_IMAGE
ARG PACKAGES="ca-certificates git openssh-client"
RUN apt-get update \
 && DEBIAN_FRONTEND=noninteractive apt-get install --yes --no-install-recommends $PACKAGES \
 && rm -rf /var/lib/apt/lists/*
COPY --from=build /shevek /usr/local/bin/shevek
RUN shevek link /usr/local/bin
WORKDIR /work
ENTRYPOINT ["shevek"]
CMD ["--help"]
