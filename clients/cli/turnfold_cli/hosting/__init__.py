"""What `serve`, `up` and `worker` do with their flags, before the local runtime takes over."""
