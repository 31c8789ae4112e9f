title: an erasure check
finding: erasure_verdict
harm: {name: traced to the erased rows, has: [contributive]}
needs:
  contributive: erased data can still shape outputs that share no words with it
training: true
requires:
  empty: the data is erased only if no output is attributed to it
  recall: an empty set proves nothing if the search can miss a source
  instability: a set that is empty under one seed may not be under the next
rules: [lossy-filter, estimated-erasure]
defaults: {remove: domain}
skips: false
