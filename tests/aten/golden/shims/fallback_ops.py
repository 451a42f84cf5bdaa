inductor_fallback_ops = {
    "aten.twist.default": {"v2": {"new_args": ["left"], "since": "TORCH_VERSION_2_13_0"}},
    "aten.gather_all.default": {},
}
aten_shimified_ops = {"aten.blank.out": {"since": "TORCH_VERSION_2_10_0"}}
