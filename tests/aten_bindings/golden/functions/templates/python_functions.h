// ${generated_comment}

// shard_forward_declare:
${shard_forward_declare}

// shard_call:
${shard_call}
