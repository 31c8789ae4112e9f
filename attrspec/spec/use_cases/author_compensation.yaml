title: author compensation
finding: author_shares
needs:
  contributive: authors are paid for what their work caused, and a text that only agrees with the output caused nothing
training: true
requires:
  recall: an author whom the search misses is not paid
  instability: payments must not change with the seed
rules: [lossy-filter]
