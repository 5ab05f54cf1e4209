<?xml version="1.0" encoding="UTF-8"?>
<entry>
  <name>findingBugs</name>
  <title>Five common bugs, and the tools that find them</title>
  <description>How do you find the bug in a kernel? Shows an index past the end, a missing barrier, a read of uninitialized memory, a refused launch and an error that a later call reports, each beside its fixed version. Finds them with compute-sanitizer and CUDA_LAUNCH_BLOCKING.</description>
  <course>
    <group>Fast kernels</group>
    <place>215</place>
  </course>
  <type>exe</type>
  <options>
    <size>Floats</size>
    <option name="bug">runs one bug, and always fails</option>
  </options>
  <primary_file>findingBugs.cu</primary_file>
  <cflags>
    <flag>-lineinfo</flag>
  </cflags>
  <keyconcepts>
    <concept level="basic">Debugging</concept>
    <concept level="basic">Error Checking</concept>
    <concept level="basic">Data Races</concept>
  </keyconcepts>
  <keywords>
    <keyword>compute-sanitizer</keyword>
    <keyword>memcheck</keyword>
    <keyword>racecheck</keyword>
    <keyword>initcheck</keyword>
    <keyword>CUDA_LAUNCH_BLOCKING</keyword>
  </keywords>
  <cuda_api_list>
    <toolkit>cudaDeviceSynchronize</toolkit>
    <toolkit>cudaStreamSynchronize</toolkit>
  </cuda_api_list>
  <sm-arch>sm50</sm-arch>
  <sm-arch>sm52</sm-arch>
  <sm-arch>sm53</sm-arch>
  <sm-arch>sm60</sm-arch>
  <sm-arch>sm61</sm-arch>
  <sm-arch>sm70</sm-arch>
  <sm-arch>sm72</sm-arch>
  <sm-arch>sm75</sm-arch>
  <sm-arch>sm80</sm-arch>
  <sm-arch>sm86</sm-arch>
  <sm-arch>sm87</sm-arch>
  <sm-arch>sm89</sm-arch>
  <sm-arch>sm90</sm-arch>
  <sm-arch>sm100</sm-arch>
  <sm-arch>sm110</sm-arch>
  <sm-arch>sm120</sm-arch>
  <supported_envs>
    <env>
      <platform>linux</platform>
    </env>
    <env>
      <platform>windows</platform>
    </env>
  </supported_envs>
  <testing>
    <quick>--size=30011</quick>
    <sizes>2 3 258 511 512 513 262144 262145</sizes>
    <checked>30011</checked>
    <features/>
  </testing>
</entry>
