module: timezone
short_description: Set the time zone
description:
  - It uses timedatectl where that works, and otherwise the files in /etc and hwclock.
options:
  name:
    description: The zone, such as Europe/Oslo.
    type: str
  hwclock:
    description: Whether the hardware clock keeps UTC or local time.
    type: str
    choices: [local, UTC]
    aliases: [rtc]
required_one_of: [[hwclock, name]]
