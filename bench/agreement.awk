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

function same_chain(n,    i) {
  if (depth[1, n] != depth[2, n]) return 0
  for (i = 1; i <= depth[1, n]; i++) {
    if (place[1, n, i] != place[2, n, i] || !same_name(name[1, n, i], name[2, n, i])) return 0
  }
  return 1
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
    if (same_chain(n)) {
      equal++
    } else if (++shown <= 5) {
      print "  differs: " address[n] > "/dev/stderr"
    }
  }
  print equal + 0, count[1], inlined + 0
}
