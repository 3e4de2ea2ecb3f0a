repo:
  namespace: tenon
  api: v2.0
