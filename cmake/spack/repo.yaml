repo:
  namespace: pascaltdma
