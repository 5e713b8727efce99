# shellcheck shell=bash
# The OpenTelemetry Collector's sources and a Go that is new enough for them, from Debian sid. Source common.sh first.

source scripts/roots.sh

# collector_go ARGUMENT... runs that Go. The flags are the same each time, so that it compiles the Collector once.
collector_go() {
  local root
  root=$(debian_root sid-otel sid amd64 golang-opentelemetry-collector-dev golang-go) || return
  GO111MODULE=off GOPROXY=off GOTOOLCHAIN=local CGO_ENABLED=0 GOPATH=$root/usr/share/gocode GOROOT=$root/usr/lib/go \
    GOCACHE=$dev_cache/go-build "$root/usr/lib/go/bin/go" "$1" '-gcflags=all=-N -l -dwarf=false' "${@:2}"
}

# otlp_receiver prints the path of tests/fleet/receiver.go as a program.
otlp_receiver() {
  collector_go build -ldflags=-w -o "$dev_cache/otlp-receiver" tests/fleet/receiver.go >&2 && echo "$dev_cache/otlp-receiver"
}
