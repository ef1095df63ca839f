repo:
  namespace: pascaltdma
  api: v2.0
