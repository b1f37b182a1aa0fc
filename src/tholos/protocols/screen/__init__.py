"""Language-model experts judge the records that the retrieval panel left contested."""
