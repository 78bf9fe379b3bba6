// A library that HIP needs, and of which the run path has another under the same name.

extern "C" const char* fake_gpu_name() { return "Fake GPU"; }
