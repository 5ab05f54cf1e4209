<?xml version="1.0" encoding="UTF-8"?>
<entry>
  <name>rmsNorm</name>
  <title>Kernel fusion</title>
  <description>What do you gain by fusing kernels? Adds a residual and applies RMSNorm to rows of FP16 or BF16: in two kernels, in one fused kernel, with vectorized loads, and with the threads per row chosen by the row's length.</description>
  <course>
    <group>Deep learning</group>
    <place>510</place>
  </course>
  <headline ratio="fused_vs_separate">Residual add and RMSNorm, fused: {} two kernels</headline>
  <sweep ratio="tuned_vs_copy" of="a copy">
    <arguments>--form=tuned --form=copy</arguments>
    <shape name="1,000,000 rows of 17">--size=17 --rows=1000000</shape>
    <shape name="131,072 rows of 128, BF16">--size=128 --rows=131072 --bf16</shape>
    <shape name="32,768 rows of 768">--size=768 --rows=32768</shape>
    <shape name="20,001 rows of 1,003">--size=1003 --rows=20001</shape>
    <shape name="8,192 rows of 4,096, BF16">--size=4096 --rows=8192 --bf16</shape>
    <shape name="4,096 rows of 7,168, BF16">--size=7168 --rows=4096 --bf16</shape>
    <shape name="1,536 rows of 18,432, BF16">--size=18432 --rows=1536 --bf16</shape>
    <shape name="512 rows of 50,257">--size=50257 --rows=512</shape>
    <shape name="128 rows of 262,144">--size=262144 --rows=128</shape>
    <shape name="512 rows of 2,880, BF16">--size=2880 --rows=512 --bf16</shape>
    <shape name="32 rows of 8,192">--size=8192 --rows=32</shape>
    <shape name="1 row of 4,096, BF16">--size=4096 --rows=1 --bf16</shape>
  </sweep>
  <exercise>
    <arguments>--size=4096 --rows=8192</arguments>
    <reference form="copy">a copy</reference>
    <step form="fused">Step 2: one kernel, with a block for each row</step>
    <step form="wide">Step 3: vectorized loads</step>
  </exercise>
  <type>exe</type>
  <options>
    <size>Elements in a row</size>
    <option name="rows"/>
    <option name="bf16"/>
  </options>
  <primary_file>rmsNorm.cu</primary_file>
  <keyconcepts>
    <concept level="advanced">Kernel Fusion</concept>
    <concept level="advanced">Half Precision</concept>
    <concept level="advanced">Vectorized Loads</concept>
  </keyconcepts>
  <keywords>
    <keyword>RMSNorm</keyword>
    <keyword>fusion</keyword>
    <keyword>FP16</keyword>
    <keyword>BF16</keyword>
  </keywords>
  <cuda_api_list>
    <toolkit>cudaFuncGetAttributes</toolkit>
    <toolkit>cudaLaunchKernelEx</toolkit>
    <toolkit>cudaOccupancyMaxPotentialClusterSize</toolkit>
  </cuda_api_list>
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
    <quick>--size=4088 --rows=37</quick>
    <sizes>7 8 9 24 511 512 513 1023 1024 1025 4096 4097 4104 8192 8193 8200 20001 65537 100003</sizes>
    <!-- Two outputs. The forms that are named after a length have 257 rows, or 3 of the longest. -->
    <checked forms="*_21*">10794</checked>
    <checked forms="*_72*">37008</checked>
    <checked forms="*_1027*">527878</checked>
    <checked forms="*_270001*">1620006</checked>
    <checked>302512</checked>
    <features/>
  </testing>
</entry>
