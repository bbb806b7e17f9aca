#!/bin/sh
# Puts TextFS in your applications menu, from wherever this folder is. Run it again after moving the folder.
set -eu
folder=$(dirname "$(readlink -f "$0")")
entry=${XDG_DATA_HOME:-$HOME/.local/share}/applications/textfs-gui.desktop

# A desktop entry doubles backslashes. Before that, a command escapes what quotes leave special, and doubles %.
escaped() { sed 's/\\/\\\\/g'; }
program=$(printf '%s\n' "$folder/textfs-gui" | sed 's/["`$\\]/\\&/g; s/%/%%/g' | escaped)
icon=$(printf '%s\n' "$folder/textfs.svg" | escaped)

mkdir -p "$(dirname "$entry")"
{
    cat "$folder/_internal/textfs-gui.desktop"
    printf 'Exec="%s" %%f\nIcon=%s\n' "$program" "$icon"
} >"$entry"
printf 'TextFS is in your applications menu. To take it out, delete %s\n' "$entry"
