// A front has no code. It answers to one of NVIDIA's file names, and leads the loader to the shared stand-in.
