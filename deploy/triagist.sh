#!/bin/sh
# Install as /usr/local/bin/triagist, and run it as root. docs/deploying.md has the steps.
# It runs a command as triagist.service does: a file that root left among the bot's own would stop the bot.
set -ae
export LOGNAME="${SUDO_USER:-root}" # the name under which a decision is logged
export HOME=/var/lib/triagist HF_HOME=/var/cache/triagist
# shellcheck source=/dev/null
. /etc/triagist/keys.env
umask 077
cd /etc/triagist
exec setpriv --reuid triagist --regid triagist --init-groups --no-new-privs /opt/triagist/bin/triagist "$@"
