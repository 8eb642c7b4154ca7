repo:
  namespace: gridloom
  api: v2.0
