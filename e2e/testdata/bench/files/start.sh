#!/bin/sh
. "$(dirname "$0")/env"
echo "starting $APP $VERSION"
