#!/usr/bin/env bash
# enter_container.sh SCRATCH JDK TMP COMMAND...: in new mount and pid namespaces, runs the command in a read-only root
# with the system's programs, the JDK as /contained-jdk and the classes of SCRATCH. TMP is the options of its /tmp, or
# link=PATH for a link to a folder.
set -euo pipefail
scratch=$1 jdk=$2 tmp=$3
shift 3
mkdir -p "$scratch/root"
mount -t tmpfs -o mode=755 root "$scratch/root"
cd "$scratch/root"
mkdir contained-jdk proc old classes
for folder in usr etc bin sbin lib lib64; do
  if [[ -L /$folder ]]; then
    cp -P "/$folder" .
  elif [[ -d /$folder ]]; then
    mkdir "$folder"
    mount --rbind -o ro "/$folder" "$folder"
  fi
done
mount --rbind -o ro "$jdk" contained-jdk
mount -t proc proc proc
cp "$scratch"/*.class classes

if [[ $tmp == link=* ]]; then
  ln -s "${tmp#link=}" tmp
  mkdir -p ".${tmp#link=}"
  mount -t tmpfs tmp ".${tmp#link=}"
else
  mkdir tmp
  mount -t tmpfs -o "$tmp" tmp tmp
fi
pivot_root . old
umount -l /old
mount -o remount,bind,ro /
cd /classes
exec "${@/#"$scratch"//classes}"
