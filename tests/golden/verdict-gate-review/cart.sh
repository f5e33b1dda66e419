# shellcheck shell=bash
# shellcheck disable=SC2016 # the dollars and backticks are jq's and Markdown's
# A change to cart.py and its guide, with a caller that it leaves alone.

mkdir -p docs
printf 'def total(prices):\n    return sum(prices)\n' >cart.py
seq -f '# line %g' 3 40 >>cart.py
printf 'from cart import total\n\nprint(total(load_prices()))\n' >shop.py
echo 'Totals add up.' >docs/guide.md
ln -s shop.py link.py
git add --all && git commit -qm base
{ printf 'def total(prices, discount):\n    return sum(prices) / discount\n' && tail -n +3 cart.py; } >new
mv new cart.py
echo 'Totals take a discount.' >docs/guide.md
git commit -qam change

# judge [JSON [PATH...]]: the dossier after the reply on stdin was judged. JSON holds further keys.
judge() {
  local more=${1:-'{}'}
  cat >../reply
  git diff HEAD~ HEAD -- "${@:2}" |
    diff-budget --jq ". + {range: {head: \"HEAD\"}} + $more" |
    verdict-gate review --reply ../reply
}

# review [JSON [PATH...]]: the same, as the decision, its reasons and what became of each finding.
review() {
  judge "$@" >../dossier
  local status=$?
  report-render --exit-zero --jq '
    .verdict as {$decision, $reasons, $review} | $decision,
    ($reasons[] | "  \(.code): \(.detail)"),
    ($review.findings[] | .id as $id | [.id, .severity, .proof // .source] +
      [$review.open[] | select(. == $id) | "open"] +
      [$review.anchored[] | select(. == $id) | "anchored"] + [.suggestion // empty | tojson] | join(" ")),
    ($review.resolved[] | "\(.) resolved"), (.again.reason // empty | "again: \(.)")' <../dossier
  return "$status"
}

# approval [JSON]: a reply that names two risks and approves. JSON holds further members.
approval() {
  echo '{"verdict": "APPROVE", '"${1:+$1,}"' "risks": [
    {"axis": "robustness", "risk": "a discount of 0 reaches the division in cart.py"},
    {"axis": "side_effects", "risk": "callers of `total` pass one argument"}]}'
}
