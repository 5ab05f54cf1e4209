<?xml version="1.0" encoding="UTF-8"?>
<entry>
  <name>spmv</name>
  <title>Sparse matrices and load balancing</title>
  <description>What if the work is uneven? Multiplies a sparse matrix in CSR format by a vector with one thread for each row, then with one warp for each row, and last with an equal share of the nonzeros for each block. Each runs on a matrix with even rows, and on one whose rows follow a power law.</description>
  <course>
    <group>Parallel patterns</group>
    <place>280</place>
  </course>
  <headline ratio="tuned_vs_cusparse_skewed">Rows of very different lengths: {} cuSPARSE</headline>
  <share ratio="tuned_vs_cusparse_skewed" of="library">cuSPARSE</share>
  <type>exe</type>
  <options>
    <size>Rows</size>
  </options>
  <primary_file>spmv.cu</primary_file>
  <required_dependencies>
    <dependency>CUSPARSE</dependency>
  </required_dependencies>
  <keyconcepts>
    <concept level="basic">Sparse Matrices</concept>
    <concept level="advanced">Load Balancing</concept>
  </keyconcepts>
  <keywords>
    <keyword>CSR</keyword>
    <keyword>power law</keyword>
    <keyword>gather</keyword>
    <keyword>cuSPARSE</keyword>
  </keywords>
  <cuda_api_list>
    <toolkit>cudaDeviceSynchronize</toolkit>
    <toolkit>cudaMemset</toolkit>
    <toolkit>cusparseCreate</toolkit>
    <toolkit>cusparseCreateConstCsr</toolkit>
    <toolkit>cusparseCreateConstDnVec</toolkit>
    <toolkit>cusparseCreateDnVec</toolkit>
    <toolkit>cusparseDestroy</toolkit>
    <toolkit>cusparseDestroyDnVec</toolkit>
    <toolkit>cusparseDestroySpMat</toolkit>
    <toolkit>cusparseSetStream</toolkit>
    <toolkit>cusparseSpMV</toolkit>
    <toolkit>cusparseSpMV_bufferSize</toolkit>
    <toolkit>cusparseSpMV_preprocess</toolkit>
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
    <!-- From 427 rows, the grid's matrix has a second tile. -->
    <sizes>2 7 8 9 426 427 2047 2048 2049 200003</sizes>
    <checked forms="*_extreme">120011</checked>
    <checked>30011</checked>
    <features/>
    <!-- cuSPARSE's documentation says that cusparseSpMV causes false reports when beta is 0. -->
    <sanitize tools="racecheck synccheck initcheck">--form=thread --form=warp --form=tuned</sanitize>
  </testing>
</entry>
