cache {
  url = "https://ci:word@cache.example.com" # want «"https://ci:word@cache.example.com"» set VERIFY_CACHE_TOKEN
  trust = [
    "ci+256981f3+AUiJk3i", # want «"ci+256981f3+AUiJk3i"» the whole public key
    "PRIVATE+KEY+ci+0+A",  # want «"PRIVATE+KEY+ci+0+A"» Make a new pair
  ]
}

secret "key" {
  env = "VERIFY_CACHE_KEY" # want «"VERIFY_CACHE_KEY"» No command is given
}
