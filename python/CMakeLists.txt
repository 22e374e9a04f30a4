# libhf_python.so, which the module in hf/ calls through ctypes.
hf_optimize(-O2 -DNDEBUG)
set_target_properties(hfc_infer PROPERTIES POSITION_INDEPENDENT_CODE ON)
hf_extra(python native hf_arrow_data hfc_infer)
