# Compares two outputs of `addr2line -afi`, hotseam's and then llvm-symbolizer's, demangled by the same program.

# llvm-symbolizer names the outermost frame after its symbol, which may be a compiler's clone of the function.
function plain(name) {
  sub(/( \[clone [^]]*\])+$/, "", name)
  sub(/(\.(cold|part|isra|constprop)(\.[0-9]+)?)+$/, "", name)
  return name
}

# Where there is no linkage name, llvm-symbolizer leaves out the enclosing scopes.
function same_name(ours, theirs) {
  return ours == theirs || substr(ours, length(ours) - length(theirs) - 1) == "::" theirs
}

# llvm-symbolizer 14 puts a relative compilation folder before itself: "a/b/a/b/c.cpp" for "a/b/c.cpp".
function has_folder_twice(ours, theirs,    folder) {
  folder = ours
  sub(/[^\/]*$/, "", folder)
  return theirs == folder ours
}

function kind_of(n,    i, kind) {
  if (depth[1, n] != depth[2, n]) return "different"
  kind = "same"
  for (i = 1; i <= depth[1, n]; i++) {
    if (!same_name(name[1, n, i], name[2, n, i])) return "different"
    if (place[1, n, i] == place[2, n, i]) continue
    # Padding is in no function for either tool, but llvm-symbolizer gives it the line before.
    if (depth[1, n] == 1 && name[1, n, 1] == "??" && place[1, n, 1] == "") return "padding"
    if (!has_folder_twice(place[1, n, i], place[2, n, i])) return "different"
    kind = "folder"
  }
  return kind
}

FNR == 1 { side++ }
/^0x[0-9a-f]+$/ { address[n = ++count[side]] = $0; is_place = 0; next }
!is_place { name[side, n, ++depth[side, n]] = plain($0); is_place = 1; next }
{
  sub(/ \(discriminator [0-9]+\)$/, "")
  place[side, n, depth[side, n]] = /:[0?]$/ ? "" : $0
  is_place = 0
}

END {
  if (count[1] == 0 || count[1] != count[2]) {
    print "error: the tools answered " count[1] + 0 " and " count[2] + 0 " addresses" > "/dev/stderr"
    exit 1
  }
  for (n = 1; n <= count[1]; n++) {
    if (depth[2, n] > 1) inlined++
    kind = kind_of(n)
    if (++total[kind] <= 5 && kind == "different") print "  differs: " address[n] > "/dev/stderr"
  }
  print count[1], inlined + 0, total["same"] + 0, total["folder"] + 0, total["padding"] + 0, total["different"] + 0
}
