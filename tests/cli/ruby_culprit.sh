#!/bin/bash
# ruby_culprit.sh HOTSEAM: in JRuby, the culprit of invalidated code is the script's line, and the page has its text.
set -euo pipefail
hotseam=$1
cd "$(mktemp -d)"
trap 'rm -rf "$PWD"' EXIT
mkdir app
cat >app/fees.rb <<'END'
FEE = 1
def charge(times)
  sum = 0
  times.times { sum += FEE }
  sum
end
def change_fee(fee)
  Object.send(:remove_const, :FEE) # the culprit
  Object.const_set(:FEE, fee)
end
12.times do |round|
  3000.times { charge(200) }
  sleep 0.2
  change_fee(round)
end
END
"$hotseam" run -q -f fees.html --source . -- jruby -Xcompile.invokedynamic=true app/fees.rb
"$hotseam" report --top 1000 fees.hsr >report.txt
grep -q 'at .*change_fee.* (fees.rb:8)$' report.txt || { cat report.txt; exit 1; }
grep -q '# the culprit' fees.html || { echo "the page lacks the script's text"; exit 1; }
